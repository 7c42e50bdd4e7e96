<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="4" failures="3" errors="0">
  <testsuite name="cart" errors="0" failures="3" tests="4">
    <testcase classname="cart adds" name="cart adds" time="0.003">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: 3
Received: 2
    at Object.&lt;anonymous&gt; (/app/cart.test.js:8:24)</failure>
    </testcase>
    <testcase classname="cart removes" name="cart removes" time="0.001">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: 0
Received: 1
    at Object.&lt;anonymous&gt; (/app/cart.test.js:14:24)</failure>
    </testcase>
    <testcase classname="cart totals" name="cart totals" time="0.001">
      <failure>TypeError: Cannot read properties of undefined (reading &apos;price&apos;)
    at total (/app/cart.js:5:31)
    at Object.&lt;anonymous&gt; (/app/cart.test.js:20:10)</failure>
      <failure>TypeError: Cannot read properties of undefined (reading &apos;price&apos;)
    at total (/app/cart.js:5:31)</failure>
    </testcase>
    <testcase classname="cart is empty" name="cart is empty" time="0">
    </testcase>
  </testsuite>
</testsuites>

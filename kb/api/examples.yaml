# An example for each request body and each main object of the schema, by component name. A test validates them.

NewThreadRequest: {title: Export stops, text: &log "ERROR could not write block 7: No space left on device", labels: [storage]}
PatchedThreadEditRequest: {status: fix-pending, fixed_in: "2.1", add_labels: [regression]}
BulkEditRequest: {threads: [12, 14], priority: high}
AcceptRequest: {post: 27}
FixChoiceRequest: {post: 27}
ReasonRequest: {reason: It came back after the upgrade.}
HideRequest: {reason: Advertising}
PurgeRequest: {secret: the-leaked-text}
ReleaseRequest: {version: "2.1"}
NewPostRequest: {text: Prune old archives., attachments: []}
PatchedPostEditRequest: {text: Prune archives older than a week., version: 1}
PatchedPictureEditRequest: {recognized_text: No space left on device}
SplitRequest: {title: Restore stops too}
DraftRequest: {text: "login failed with password=not-a-real-one"}
ReadRequest: {thread: 12}
PatchedSubscriptionRequest: {affected: true}
PatchedPersonEditRequest: {role: maintainer}
InvitationRequest: {role: member}
ReportRequest: {text: *log}
MatchQueryRequest: {text: *log, limit: 3}
NewOccurrenceRequest: {text: *log, labels: [nightly], link: "https://ci.example.org/jobs/481"}
OpinionRequest: {thread: 12, kind: solved}
PatchedCorrectionRequest: {cause: {post: 26, line: 1}, category: environment}
NewArticleRequest: {title: The export disk is full, fix: Prune old archives., rule: No space left on device, rule_kind: pattern}
PatchedArticleEditRequest: {fixed_in: "2.1"}
RuleRequest: {rule: No space left on device, rule_kind: pattern}

Error: {code: invalid, detail: "post: This thread has no such post.", fields: {post: [This thread has no such post.]}}
Thread: &thread
  space: general
  id: 12
  url: https://kb.example.org/threads/12/
  title: Export stops
  status: resolved
  author: ci
  assignee: null
  labels: [storage]
  priority: normal
  private: false
  hidden: false
  affected: 2
  accepted_post: 27
  closed_without_fix: false
  fixed_in: "2.1"
  duplicate_of: null
  reply_count: 1
  source: ""
  external_id: null
  source_url: null
  demo: false
  created_at: &time "2026-02-01T03:05:00Z"
  updated_at: *time
Attachment: {id: 3, url: "https://kb.example.org/api/v1/attachments/3/content/", name: export.log, kind: log, size: 48213, scanned: true, recognized_text: null, shows_secret: false}
Post: &post {id: 27, author: ops, text: Prune old archives., attachments: [], hidden: false, internal: false, version: 1, created_at: *time, edited_at: null}
Event: {id: 40, kind: changed, actor: ops, post: null, other: null, field: priority, old: normal, new: high, reason: "", created_at: *time}
Notice: {id: 5, kind: reply, text: ops replied, thread: 12, post: 27, other: null, actor: ops, read: false, created_at: *time}
Person: {id: 2, name: ci, role: member, active: true, created_at: *time}
Occurrence: {id: 9, reporter: ci, link: "https://ci.example.org/jobs/481", version: "2.0", branch: main, tests: [], excerpt: "OSError: No space left on device", private: false, created_at: *time}
Reported: {thread: *thread, opened: false, occurrences: 30}
Analysis:
  version: 2.5f0c1a9e
  title: &cause "could not write block 7: No space left on device"
  toolchain: null
  category: environment
  environment: {os: Ubuntu 22.04}
  cut_off: false
  causes:
    - {line: 1, column: 7, member: null, member_line: null, text: *cause, codes: [], confidence: 0.9, category: environment, operator: null, repeats: 1, signature: 9d1c6b0e2f4a7c35, context: [], wrappers: [], test: null, tests: []}
Fix: &fix
  {post: *post, basis: accepted, confidence: 1, excerpt: Prune old archives., fixed_in: "2.1", references: ["https://git.example.org/ops/export/pull/8"]}
Match:
  thread: *thread
  score: 0.7
  verdict: same
  probability: 0.88
  reasons: [{kind: same-cause, text: "Same cause line: could not write block 7: No space left on device", theirs: *cause, yours: *cause}]
  answer: *post
  fix: *fix
  feedback: {worked: 4, failed: 1}
Hit: {thread: *thread, snippet: No space left on device, highlights: [[3, 8]], missing: [], by_meaning: false}
KnownIssue:
  {id: 1, url: "https://kb.example.org/known-issues/1/", title: The export disk is full, symptom: "", cause: "", fix: Prune old archives., affected: "", fixed_in: "2.1", rule_kind: pattern, rule: No space left on device, published: true, space: null, thread: 12, source_url: null, updated_at: *time}
FailureGroup:
  id: 4
  url: https://kb.example.org/failures/4/
  title: *cause
  state: fixed
  symptom: false
  threads: 3
  people: 5
  runs: 30
  first_seen: *time
  last_seen: *time
  fixed_in: "2.1"
  fix: *fix
  environments: {os: {Ubuntu 22.04: 2}, version: {"2.0": 30}}
NewRunRequest: {text: "OSError: No space left on device", version: "2.0", branch: main, link: "https://ci.example.org/jobs/481"}
PatchedFailureEditRequest: {title: The export disk fills up}
FailureMergeRequest: {failure: 9}
FailureSplitRequest: {threads: [12, 15]}
Space: {slug: acme, url: "https://kb.example.org/spaces/acme/", name: Acme, description: "", template: "Board revision:", private: true, members_add_labels: true}
NewSpaceRequest: {slug: acme, name: Acme, private: true}
PatchedSpaceEditRequest: {template: "Board revision:"}
MemberRequest: {role: maintainer}
LabelRequest: {colour: red, description: Faults on the kernel's side}
SpaceWatchRequest: {watching: true}
AccountLinkRequest: {account: ana}

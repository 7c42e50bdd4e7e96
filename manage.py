#!/usr/bin/env python
from kb.site.command import main

if __name__ == "__main__":
    main()

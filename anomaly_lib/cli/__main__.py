from anomaly_lib.cli import main

raise SystemExit(main())

from auditctl.cli.main import main

main()

from zhupi.cli.app import main

main()

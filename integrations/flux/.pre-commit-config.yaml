repos:
  - repo: https://git.example.com/kpark.git
    rev: COMMIT # a tag or commit of your copy of kpark's repository
    hooks:
      - id: kpark-validate
        args: [-R]
      - id: kpark-render
        args: [-R, --out-dir=rendered]

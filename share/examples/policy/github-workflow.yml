# Save this as .github/workflows/policy.yml, and the folder `rules` at the top of the repository.
name: Policy
on: pull_request
permissions:
  contents: read

jobs:
  policy:
    runs-on: self-hosted  # Any runner on which Ember is installed.
    steps:
      - uses: actions/checkout@v4
      - name: Test the rules
        run: ember policy --test rules --format github --fail-on-warn
      - name: Judge the documents
        run: ember policy rules deploy compose.yaml --format github

# This workflow has not been run on GitHub. It only calls .ci/run, which installs what it needs.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # Debian 12 has the clang-format 22 and clang-tidy 22 that ./run lint installs.
    container: python:3.12-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

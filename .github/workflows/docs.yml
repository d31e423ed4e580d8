name: Docs

on:
  push:
    branches: [main]

permissions:
  contents: read

concurrency: pages

jobs:
  site:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write
      pages: write
    environment: github-pages
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100
      - run: cargo install --locked mdbook
      - run: mdbook build docs && cp -r schemas target/book/
      - uses: actions/upload-pages-artifact@v5
        with:
          path: target/book
      - uses: actions/deploy-pages@v5

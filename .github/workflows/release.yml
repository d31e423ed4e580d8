name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  binaries:
    strategy:
      matrix:
        # Linux binaries link against Debian 12's glibc, because the runner's is too new for many hosts.
        # A static musl binary is not an option: the stock toolchain loads libLLVM with dlopen.
        include:
          - { runner: ubuntu-24.04, container: "rust:bookworm" }
          - { runner: ubuntu-24.04-arm, container: "rust:bookworm" }
          - { runner: macos-latest, container: "" }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100
      - shell: bash
        run: |
          name=mutanchor-$GITHUB_REF_NAME-$(rustc --print host-tuple)
          cargo install --locked --no-track --path tools/mutanchor --root "$name"
          "$name/bin/mutanchor" man "$name/share/man/man1"
          cp LICENSE "$name/"
          tar -czf "$name.tar.gz" "$name"
        env:
          # In a container, git rejects the checkout because another user owns it.
          MUTANCHOR_COMMIT: ${{ github.sha }}
      - name: Check that the binaries run on glibc 2.35
        if: runner.os == 'Linux'
        shell: bash
        run: |
          required=$(objdump --dynamic-syms mutanchor-*/bin/* | grep -o 'GLIBC_[0-9.]*' | sort --version-sort | tail -n 1)
          echo "The binaries require $required"
          printf '%s\n' "$required" GLIBC_2.35 | sort --version-sort --check
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: "*.tar.gz"

  publish:
    needs: binaries
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: |
          sha256sum -- *.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes -- *.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}

  image:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, arch: amd64 }
          - { runner: ubuntu-24.04-arm, arch: arm64 }
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: cachix/install-nix-action@v31
      - run: |
          nix build .#image
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          tag=ghcr.io/${GITHUB_REPOSITORY,,}:$GITHUB_REF_NAME-$ARCH
          docker tag "$(docker load --quiet <result | awk '{ print $NF }')" "$tag"
          docker push "$tag"
        env:
          ARCH: ${{ matrix.arch }}
          TOKEN: ${{ github.token }}

  manifest:
    needs: image
    runs-on: ubuntu-latest
    permissions:
      packages: write
    steps:
      - run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          tag=ghcr.io/${GITHUB_REPOSITORY,,}:$GITHUB_REF_NAME
          docker buildx imagetools create --tag "$tag" "$tag-amd64" "$tag-arm64"
        env:
          TOKEN: ${{ github.token }}

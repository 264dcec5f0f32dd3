#!/usr/bin/env bash
# Provides the programs that the checks need beyond Rust, Node.js and Python.
#
# Run it to install the Debian packages that are missing. Nothing else in the repository uses sudo.
#
# Source it for `need NAME...`, which puts each program on the PATH. A suitable one that is already
# there is used as it is. Most others come from conda-forge, into a folder outside the checkout.

DEBIAN_PACKAGES=(
    gcc-mingw-w64-x86-64-win32 wine wine64
    chromium iproute2 tmux
    maven default-jdk-headless junit4
    libsurefire-java libmaven-compiler-plugin-java libmaven-resources-plugin-java
)

FLOWLINE_TOOLS=${FLOWLINE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/flowline-tools}

need() {
    local program
    for program; do
        case $program in
        nvim) from_conda nvim nvim=0.12 'NVIM v0\.(1[2-9]|[2-9][0-9])' ;;
        oldest-nvim) from_conda nvim nvim=0.11 'NVIM v0\.11' ;;
        hx) from_conda hx helix=25.07 'helix 2[5-9]' ;;
        emacs) from_conda emacs emacs=30 'GNU Emacs [3-9][0-9]' ;;
        code-server) from_conda code-server code-server=4.114 ;;
        bd) from_conda bd beads=0.62 'version 0\.62\.' ;;
        mysqld) from_conda mysqld mysql-server=9.6 'Ver 9\.6\.' ;;
        # What these write differs between releases, so the release must match.
        tree-sitter) from_conda tree-sitter tree-sitter-cli=0.26.7 ' 0\.26\.7' ;;
        ruff) from_conda ruff ruff=0.14 ' 0\.14\.' ;;
        stylua) from_conda stylua stylua=2.5 ' 2\.5\.' ;;
        actionlint) from_conda actionlint actionlint=1.7 '^v?1\.7\.' ;;
        selene | shellcheck | maturin | mypy) from_conda "$program" "$program" ;;
        cross-rust) cross_rust ;;
        wine | x86_64-w64-mingw32-gcc) from_system "$program" ;;
        chromium | ip | tmux) from_system "$program" ;;
        *) echo "tools.sh does not know how to install $program" >&2 && false ;;
        esac || return
    done
}

# from_conda PROGRAM PACKAGE [PATTERN that its --version must match]
from_conda() {
    local program=$1 package=$2 pattern=${3:-}
    if command -v "$program" >/dev/null; then
        [[ -z $pattern || $("$program" --version) =~ $pattern ]] && return
    fi
    local prefix=$FLOWLINE_TOOLS/${package/=/-}
    if [[ ! -x $prefix/exposed/$program ]]; then
        if ! command -v micromamba >/dev/null; then
            echo "Put $program ($package) on the PATH, or micromamba so that it can be installed." >&2
            return 1
        fi
        echo "Installing $package into $prefix" >&2
        rm -rf "$prefix"
        micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$package" >&2 || return
        # Only the program is exposed: the environment's own node or python must not shadow ours.
        mkdir -p "$prefix/exposed"
        printf "#!/usr/bin/env bash\nPATH=%q:\$PATH exec %q \"\$@\"\n" "$prefix/bin" "$prefix/bin/$program" \
            >"$prefix/exposed/$program"
        chmod +x "$prefix/exposed/$program"
    fi
    export PATH=$prefix/exposed:$PATH
}

# A Rust with its library's source and with the library for Windows, which rustup need not have.
cross_rust() {
    local version=1.95.0
    local prefix=$FLOWLINE_TOOLS/rust-$version
    if [[ ! -e $prefix/is-complete ]]; then
        from_system micromamba || return
        echo "Installing Rust $version into $prefix" >&2
        rm -rf "$prefix"
        micromamba create --yes --quiet --no-deps --prefix "$prefix" --channel conda-forge \
            rust{,-src,-std-x86_64-unknown-linux-gnu,-std-x86_64-pc-windows-msvc}=$version >&2 || return
        touch "$prefix/is-complete"
    fi
    export PATH=$prefix/bin:$PATH
}

from_system() {
    command -v "$1" >/dev/null && return
    echo "Put $1 on the PATH. On Debian, .ci/tools.sh installs it." >&2
    return 1
}

# node_modules FOLDER... installs each folder's locked npm packages, unless they are current.
node_modules() {
    local folder
    for folder; do
        [[ $folder/node_modules/.package-lock.json -nt $folder/package-lock.json ]] ||
            npm --prefix "$folder" ci --ignore-scripts >&2 || return
    done
}

install_debian_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get. Install your system's versions of: ${DEBIAN_PACKAGES[*]}" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "${DEBIAN_PACKAGES[@]}"; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]} with apt-get" >&2
    "${as_root[@]}" apt-get update -qq &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
    install_debian_packages
fi

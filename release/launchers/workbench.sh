#!/bin/sh
# Opens rulekit in a browser. Closing the terminal's window stops it.
cd "$(dirname "$0")" || exit

# A Linux file manager gives a script no terminal, and there would be no way to stop it.
if [ ! -t 1 ] && [ -z "$1" ]; then
  for terminal in x-terminal-emulator konsole xterm; do
    command -v "$terminal" >/dev/null && exec "$terminal" -e "./$(basename "$0")" again
  done
  for terminal in gnome-terminal ptyxis kgx; do
    command -v "$terminal" >/dev/null && exec "$terminal" -- "$PWD/$(basename "$0")" again
  done
fi

printf 'Let phones on this network join? Type y or n, then Enter: '
read -r answer
case "$answer" in
  [yY]*) set -- --lan ;;
  *) set -- ;;
esac
mkdir -p games
./rulekit serve games "$@" || read -r answer

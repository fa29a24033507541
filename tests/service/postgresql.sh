#!/bin/sh
# Runs a throwaway PostgreSQL for the tests, which listens only on a socket in FOLDER.
# Usage: postgresql.sh start|stop FOLDER
set -eu
folder=$2
programs=$(pg_config --bindir)

# PostgreSQL refuses to run as root.
run() {
  if [ "$(id -u)" = 0 ]; then
    chown nobody "$folder"
    setpriv --reuid nobody --regid nogroup --clear-groups "$@"
  else
    "$@"
  fi
}

cd "$folder"
if [ "$1" = stop ]; then
  run "$programs/pg_ctl" stop --silent --pgdata data --mode immediate
else
  [ -d data ] || run "$programs/initdb" --pgdata data --username abibot --auth trust --no-locale -E UTF8 --no-sync
  run "$programs/pg_ctl" start --silent --pgdata data --log server.log -o "-k '$folder' -h ''"
fi

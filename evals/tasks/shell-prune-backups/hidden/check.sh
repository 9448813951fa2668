set -u
fail() { echo "$1"; exit 1; }
script=$PWD/prune.sh
cd "$(mktemp -d)" || exit
mkdir -p 'my dir/backup-2024-02-20.tar.gz' empty
for day in 2024-03-09 2024-03-08 2024-03-02 2024-02-29 2024-02-10 2024-02-03 2023-02-27 2023-02-11 latest; do
  touch "my dir/backup-$day.tar.gz"
done
touch 'my dir'/{backup-2024-02-11.tar.gz.part,old-backup-2024-02-12.tar.gz,backup-2024-02-20.tar.gz/backup-2024-02-15.tar.gz}
find 'my dir' | sort > before
for bad in 0 -1 two 1.5 ''; do
  bash "$script" 'my dir' "$bad" > /dev/null 2>&1
  [[ $? == 2 ]] || fail "N of '$bad' does not exit with 2"
done
[[ -z $(bash "$script" 'my dir' 20; bash "$script" empty 1) ]] || fail 'it prints something with nothing to delete'
printf 'backup-%s.tar.gz\n' 2023-02-27 2024-02-10 2024-02-29 > gone
bash "$script" 'my dir' 3 > printed || fail 'it does not exit with 0'
diff gone printed && diff <(grep -vFf gone before) <(find 'my dir' | sort)

set -u
fail() { echo "$1"; exit 1; }
script=$PWD/collect.sh
cd "$(mktemp -d)" || exit
touch decoy.txt
for dir in 'in [1]' want; do
  mkdir -p "$dir/sub dir"
  for name in plain 'two  words' ' lead' -n 'back\slash' '*' $'new\nline' 'sub dir/.dot'; do echo "is $name" > "$dir/$name.txt"; done
done
mkdir 'in [1]/folder.txt' empty
touch 'in [1]/other.md' 'in [1]/folder.txt/inner.md'
for from in 'in [1]' 'in [1]/'; do
  [[ $(bash "$script" "$from" 'out put') == 8 ]] || fail "the count for $from is not 8"
  diff -r want 'out put' || exit
  rm -r 'out put'
done
[[ $(bash "$script" empty none) == 0 ]] || fail 'the count for an empty folder is not 0'

cat > prune.sh <<'EOF'
[[ $2 =~ ^0*([1-9][0-9]*)$ ]] || exit 2
keep=${BASH_REMATCH[1]} backups=() month=
cd -- "$1" || exit
for name in backup-[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9].tar.gz; do
  [[ -f $name && ! -L $name ]] && backups+=("$name")
done
for ((i = 0; i < ${#backups[@]} - keep; i++)); do
  name=${backups[i]}
  if [[ ${name:7:7} == "$month" ]]; then rm -- "$name" && echo "$name"; fi
  month=${name:7:7}
done
EOF

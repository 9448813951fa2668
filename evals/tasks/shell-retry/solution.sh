cat > retry.sh <<'EOF'
tries=$1 pause=1 dir=$(mktemp -d)
shift
trap 'rm -r "$dir"' EXIT
cat > "$dir/in"
while "$@" < "$dir/in" > "$dir/out"; status=$?; ((status != 0 && --tries > 0)); do
  sleep $pause
  pause=$((pause < 8 ? pause * 2 : 8))
done
cat "$dir/out"
exit $status
EOF

for commit in $(git rev-list main); do
  dir=$(mktemp -d)
  git archive "$commit" | tar -x -C "$dir"
  [[ $(cd "$dir" && bash postage.sh 1000) == 540 ]] && break
  git log -1 --format=%s "$commit" > culprit.txt
done

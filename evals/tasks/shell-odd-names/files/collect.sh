# Usage: bash collect.sh FROM TO
# Copies each regular file under FROM whose name ends in .txt to the same path under TO, and prints how many it has copied.
count=0
find $1 -name *.txt | while read file; do
  target=$2/${file#$1/}
  mkdir -p $(dirname $target)
  cp $file $target
  count=$((count + 1))
done
echo $count

git show shout:greet.sh | sed 's/name=$1/name=${1:-world}/; s/!"/."/' > bin/hello.sh
git show shout:bye.sh | sed 's|greet.sh|bin/hello.sh|' > bye.sh
echo 'Add --shout.' >> CHANGES

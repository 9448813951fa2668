mkdir docs/manual
mv docs/guide.md docs/manual/using.md
sed -i 's|](\([^#]\)|](../\1|g' docs/manual/using.md
sed -i 's|(docs/guide.md|(docs/manual/using.md|g' README.md
sed -i '/^```/,/^```/!s|\([( ]\)guide.md|\1manual/using.md|' docs/faq.md

sed -i '/^while/,$d' ini.pl
cat >> ini.pl <<'EOF'
while (my $line = <>) {
    next if $line =~ /^\s*[;#]/;
    if ($line =~ /^\s*\[\s*(.*?)\s*\]\s*$/) {
        $section = lc($1) . '.';
    } elsif ($line =~ /^\s*(.*?)\s*=\s*(.*?)\s*$/) {
        $settings{$section . lc $1} = $2;
    }
}
print "$_=$settings{$_}\n" for sort keys %settings;
EOF

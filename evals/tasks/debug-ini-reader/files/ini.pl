# Prints each setting of an INI file as SECTION.KEY=VALUE, sorted by SECTION.KEY. Before the first section, it is KEY=VALUE.
# A line whose first character other than a blank is ; or # is a comment. There are no other comments.
# The key ends at the first =. Blanks around sections, keys and values do not count, and lines may end in CRLF.
# Sections and keys are printed in lower case, and values as they are, even if empty. Of two with one name the later counts.
use strict;
use warnings;

my ($section, %settings) = ('');
while (my $line = <>) {
    chop $line;
    $line =~ s/[;#].*//;
    if ($line =~ /\[(.*)\]/) {
        $section = lc($1) . '.';
    } elsif ($line =~ /^\s*(.*)\s*=\s*(.*)$/) {
        $settings{$section . lc $1} ||= $2;
    }
}
print "$_=$settings{$_}\n" for sort keys %settings;

tags: [text]
prompt: |
  The subtitles in film.srt come 2.5 seconds too late. Correct that in place; a time that would be negative becomes zero.
  Remove each cue that is nothing but a sound in square brackets, and number the others from 1. Leave their text as it is.
grade: diff -bB "$HIDDEN/film.srt" film.srt

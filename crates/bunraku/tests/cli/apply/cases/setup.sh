# What is on the host before the first run.
set -eu
umask 022
cd host
mkdir -p source/sub/deep second purged/stray/inner purged/own shallow/sub unforced forced/inner folder-to-file ruled/sub
mkdir linking linked
mkdir -m 777 shared
for file in source/a source/sub/b source/sub/deep/c source/skip.bak second/a second/z purged/old purged/kept.tmp \
  purged/stray/inner/x purged/own/x shallow/x shallow/sub/x forced/inner/x ruled/sub/x edited kept backed-up \
  file-to-link file-to-folder removed pointed-at validated followed private not-as-source unforced/x linked/x; do
  echo "$file" >"$file"
done
chmod 755 source/a
chmod 600 edited private
chown 1:2 edited private
ln -s a source/link
ln -s pointed-at link-to-file
ln -s pointed-at retargeted
ln -s pointed-at present-link
ln -s followed follower
ln -s ../linked linking/folder
printf 'a=1\nb=2\nb=3\n#c\ng\nd=4\nlast' >lines
cp lines ambiguous

<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-ghirbal">
    <comment>Ghirbal project</comment>
    <comment xml:lang="ar">مشروع غربال</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="ghirbal"/>
    <glob pattern="*.ghirbal"/>
  </mime-type>
</mime-info>

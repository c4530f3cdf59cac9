<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/tfcap">
    <file>device/cpu/prelude.hpp</file>
  </gresource>
</gresources>

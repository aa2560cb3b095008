AC_PREREQ([2.69])
AC_INIT([mirdbg], [0.2])
AC_CONFIG_SRCDIR([src/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects -Wall])
AM_SILENT_RULES([yes])

flags_were_given=${CFLAGS+yes}
AC_PROG_CC
AC_PROG_AWK
AC_PROG_LN_S

dnl The layers call many small functions across files, which only link-time optimisation inlines.
AS_IF([test -z "$flags_were_given"], [
  AC_MSG_CHECKING([whether $CC can optimise at link time])
  plain_flags=$CFLAGS
  CFLAGS="$CFLAGS -flto=auto"
  AC_LINK_IFELSE([AC_LANG_PROGRAM], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no]); CFLAGS=$plain_flags])
])

m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing; on Debian, install pkg-config])])
PKG_PROG_PKG_CONFIG

dnl MIRDBG_NEED(PKG-CONFIG MODULES TO TRY, LEAST VERSION, DEBIAN PACKAGE, LIST TO JOIN)
AC_DEFUN([MIRDBG_NEED], [
  AC_MSG_CHECKING([for $3])
  found=no
  for module in $1; do
    PKG_CHECK_EXISTS([$module >= $2], [found=$module; break])
  done
  AC_MSG_RESULT([$found])
  AS_IF([test $found = no], [missing="$missing $3"], [$4="$$4 $found"])
])
MIRDBG_NEED([glib-2.0], [2.72], [libglib2.0-dev], [modules])
MIRDBG_NEED([jansson], [2.13], [libjansson-dev], [modules])
MIRDBG_NEED([yaml-0.1], [0.2], [libyaml-dev], [modules])
MIRDBG_NEED([lua5.4 lua-5.4 lua], [5.4], [liblua5.4-dev], [lua_module])
MIRDBG_NEED([zlib], [1.2], [zlib1g-dev], [modules])
MIRDBG_NEED([readline], [8], [libreadline-dev], [modules])
MIRDBG_NEED([ncursesw], [6], [libncurses-dev], [modules])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([libraries are missing; on Debian, install$missing])])
PKG_CHECK_MODULES([DEPS], [$modules $lua_module])

AC_CHECK_PROGS([LUA], [lua5.4 lua], [lua5.4])
AS_IF([$LUA -e 'require "dkjson"' >/dev/null 2>&1], [],
      [AC_MSG_WARN([make check needs Lua 5.4 and dkjson; on Debian, install lua5.4 lua-dkjson])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

# One Makefile: each directory's rules are in its local.am. The build tree has the shape of an
# installation (bin/ and lib/pexe/), so the commands find their parts the same way in both.

AM_CPPFLAGS = -I$(srcdir) -D_GNU_SOURCE -include config.h $(ABI_CFLAGS) $(JSON_CFLAGS)
AM_CFLAGS = -std=c23 -pthread -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wvla -Wwrite-strings -Wundef $(WERROR)
AM_LDFLAGS = -Wl,--as-needed
pexelibdir = $(bindir)/../lib/pexe

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
noinst_LIBRARIES =
noinst_DATA =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = README.md CHANGELOG.md docs bootstrap \
	build-aux/check-includes build-aux/debian.sh build-aux/lint build-aux/make-sysroot \
	.clang-format .clang-tidy .ci
# For EXTRA_DIST. A directory that the build tree has too cannot go there whole: both would be packed.
sources_like = $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/,$1)))
# A directory adds its own phony targets to these.
INSTALL_STEPS =
UNINSTALL_STEPS =
CLEAN_STEPS =
OTHER_STEPS =

include support/local.am
include abi/local.am
include translate/builtin/local.am
include translate/local.am
if DEVICE_ONLY
include translate/device.am
else
include frontend/local.am
include finalize/local.am
include finalize/freeze/local.am
include translate/runtime/local.am
include sdk/local.am
include tests/local.am
include tests/tools/local.am
include tests/backend/local.am
include bench/local.am
endif

install-data-local: $(INSTALL_STEPS)
uninstall-local: $(UNINSTALL_STEPS)
clean-local: $(CLEAN_STEPS)
.PHONY: $(INSTALL_STEPS) $(UNINSTALL_STEPS) $(CLEAN_STEPS) $(OTHER_STEPS)

AM_DISTCHECK_CONFIGURE_FLAGS = --with-musl-source='$(MUSL_SOURCE)' \
	--with-llvm-source='$(LLVM_SOURCE)'

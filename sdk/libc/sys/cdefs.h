/* musl has no such header, but programs include it for these few macros of BSD and glibc. */
#ifndef _PEXE_SYS_CDEFS_H
#define _PEXE_SYS_CDEFS_H

#include <features.h>

#ifndef __BEGIN_DECLS
#ifdef __cplusplus
#define __BEGIN_DECLS extern "C" {
#define __END_DECLS }
#else
#define __BEGIN_DECLS
#define __END_DECLS
#endif
#endif

#ifndef __THROW
#define __THROW
#endif
#ifndef __P
#define __P(parameters) parameters
#endif
#ifndef __CONCAT
#define __CONCAT(first, second) first##second
#endif
#ifndef __STRING
#define __STRING(text) #text
#endif

#endif

/* statx is the only call that describes a file, so there is no struct kstat. */

/* jemalloc's default is four arenas a core, and each holds memory of its own. On macOS its names have a prefix. */
const char *malloc_conf = "narenas:2";
const char *_rjem_malloc_conf = "narenas:2";

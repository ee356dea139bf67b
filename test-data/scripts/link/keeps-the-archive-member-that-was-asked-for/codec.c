extern int codecs;
int codec_anchor;
__attribute__((constructor)) static void announce(void) { codecs++; }

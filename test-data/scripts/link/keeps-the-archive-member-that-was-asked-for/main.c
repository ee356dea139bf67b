extern int codec_anchor;
int codecs;
int *force_codec_in = &codec_anchor;
int main(void) { return codecs != 1; }

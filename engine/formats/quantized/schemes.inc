// Every scheme. SCHEME(name) stands for `Scheme nameScheme()`, which is defined in the folder of schemes.
// The first that recognises a module decodes it.
SCHEME(blockFp8)
SCHEME(scaled)
SCHEME(packed)
SCHEME(packedNvfp4)
SCHEME(modelOptNvfp4)
SCHEME(bitsAndBytes8)
SCHEME(bitsAndBytes4)
SCHEME(awq)
SCHEME(gptq)
SCHEME(mlx)
SCHEME(mxfp4)

// The named axes of a window that slides over an image. The addresses run on into the padding, where nothing is read.

const int DOWN = 0, ALONG = 1, TAP_DOWN = 2, TAP_ALONG = 3;

// Each has the value for going down, and that for going along.
#define IMAGE_SIZE settings[0].xy
#define STRIDE settings[0].zw
#define DILATION settings[1].xy
#define PADDING_BEFORE settings[1].zw
#define PADDING_AFTER settings[2].xy

ivec2 cornerOf(ivec2 result) { return (result + ivec2(axes[DOWN].start, axes[ALONG].start)) * STRIDE - PADDING_BEFORE; }
ivec2 reachOf(ivec2 tap) { return (tap + ivec2(axes[TAP_DOWN].start, axes[TAP_ALONG].start)) * DILATION; }
bool isInImage(ivec2 pixel) { return all(lessThan(uvec2(pixel), uvec2(IMAGE_SIZE))); }

ivec4 stepsToResult(ivec2 result) { return axes[DOWN].strides * result.x + axes[ALONG].strides * result.y; }
ivec4 stepsToTap(ivec2 tap) { return axes[TAP_DOWN].strides * tap.x + axes[TAP_ALONG].strides * tap.y; }

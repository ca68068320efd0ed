// The type T that a shader computes in. Each shader is built once for each, so that only the 64-bit builds need a
// device with such types.

#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_spirv_intrinsics : require

// SignedZeroInfNanPreserve. Without it, a driver may take every number to be finite.
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4466], 4461, 32);

#if defined(BUILD_float32)
#define T float
#define T4 vec4
#define IS_REAL
T valueOf(uvec2 bits) { return uintBitsToFloat(bits.x); }
uvec2 bitsOf(T value) { return uvec2(floatBitsToUint(value), 0); }
#define HIGHEST uintBitsToFloat(0x7f800000u)
#define LOWEST uintBitsToFloat(0xff800000u)
#define NOT_A_NUMBER uintBitsToFloat(0x7fc00000u)

#elif defined(BUILD_float64)
spirv_execution_mode(4461, 64);
#define T double
#define T4 dvec4
#define IS_REAL
#define IS_WIDE
T valueOf(uvec2 bits) { return packDouble2x32(bits); }
uvec2 bitsOf(T value) { return unpackDouble2x32(value); }
#define HIGHEST valueOf(uvec2(0, 0x7ff00000u))
#define LOWEST valueOf(uvec2(0, 0xfff00000u))
#define NOT_A_NUMBER valueOf(uvec2(0, 0x7ff80000u))

#elif defined(BUILD_int32)
#define T int
#define T4 ivec4
T valueOf(uvec2 bits) { return int(bits.x); }
uvec2 bitsOf(T value) { return uvec2(value, 0); }
#define HIGHEST 0x7fffffff
#define LOWEST int(0x80000000u)

#else
#extension GL_ARB_gpu_shader_int64 : require
#define IS_WIDE
#if defined(BUILD_int64)
#define T int64_t
#define T4 i64vec4
#define HIGHEST 0x7fffffffffffffffl
#define LOWEST int64_t(0x8000000000000000ul)
#else
#define T uint64_t
#define T4 u64vec4
#define HIGHEST 0xfffffffffffffffful
#define LOWEST 0ul
#endif
T valueOf(uvec2 bits) { return T(packUint2x32(bits)); }
uvec2 bitsOf(T value) { return unpackUint2x32(uint64_t(value)); }
#endif

#ifdef IS_REAL
bool isNan(T value) { return isnan(value); }
bool isFinite(T value) { return !isnan(value) && !isinf(value); }
#else
bool isNan(T value) { return false; }
bool isFinite(T value) { return true; }
#endif

// GLSL's own min and max may drop a NaN.
T larger(T a, T b) { return isNan(b) || a < b ? b : a; }
T smaller(T a, T b) { return isNan(b) || b < a ? b : a; }

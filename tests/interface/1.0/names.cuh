// Global names that users have, and that a later helper might want.
struct Box {};
struct Point {};
struct Matrix {};
#define BLOCK_WIDTH 16
inline Color mix(Color, Color y, float) { return y; }
inline Color saturate(Color c) { return c; }
inline Color abs(Color c) { return c; }
inline float dot(Color, Color) { return 1; }
inline float smoothstep(float, float, float x) { return x; }
inline float fract(float x) { return x; }

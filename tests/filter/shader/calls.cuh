inline float one() { return distance(float2{3, 4} * 2, float2{}) * mod(5, 2) / 10; }

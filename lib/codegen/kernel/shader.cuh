// Vector arithmetic and the helpers of shading languages, for stage code.

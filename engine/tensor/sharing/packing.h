#pragma once

#include <span>

namespace loupe {

class Job;
class Tensor;

/// Moves all the views of one storage to new storages, with as few unused bytes as strides allow, and those zeros.
/// Views that overlap stay together and overlap as before. It reads nothing: the new storages read from the old one.
/// No stride may be negative.
void packViews(std::span<Tensor* const> views, const Job& job);

} // namespace loupe

#pragma once

#include "engine/script/binding/call.h"

namespace loupe::script {

const std::string& fileNameIn(const Argument& argument);

} // namespace loupe::script

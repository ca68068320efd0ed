#pragma once

#include "app/cli/command.h"

namespace loupe::cli {

/// An element as strict JSON: "nan", "inf" and "-inf" are strings, and a complex number is [re, im].
std::string toJson(const Element& element);

/// Writes the field "values", after a comma. Returns why it could not, or nothing.
std::string writeJsonValues(Output& out, const Tensor& tensor);

/// Writes the document that docs/command-line.md describes. `addFields` writes what the command adds to the record
/// of the tensor with that number, each field after a comma, and returns why it could not, or nothing.
/// `moreFields` are of the document, likewise.
void writeJsonRecords(const Request& request, const std::function<std::string(std::size_t)>& addFields,
                      std::string_view moreFields = {});

} // namespace loupe::cli

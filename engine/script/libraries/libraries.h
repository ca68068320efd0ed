#pragma once

#include "engine/script/binding/call.h"

/// Each of these is defined in the file of its name, and adds that file's bindings.
namespace loupe::script {

namespace python {
void addBuiltins(BindingTable& table);
void addMethods(BindingTable& table);
} // namespace python

namespace javascript {
void addGlobals(BindingTable& table);
void addArrays(BindingTable& table);
} // namespace javascript

namespace numpy {
void addCreation(BindingTable& table);
void addAttributes(BindingTable& table);
void addViews(BindingTable& table);
void addIndexing(BindingTable& table);
void addArranging(BindingTable& table);
void addElementwise(BindingTable& table);
void addReductions(BindingTable& table);
void addAlgebra(BindingTable& table);
} // namespace numpy

namespace torch {
void addCreation(BindingTable& table);
void addAttributes(BindingTable& table);
void addViews(BindingTable& table);
void addIndexing(BindingTable& table);
void addArranging(BindingTable& table);
void addElementwise(BindingTable& table);
void addReductions(BindingTable& table);
void addAlgebra(BindingTable& table);
void addNetworks(BindingTable& table);
void addConversions(BindingTable& table);
void addGradients(BindingTable& table);
} // namespace torch

namespace tfjs {
void addCreation(BindingTable& table);
void addReading(BindingTable& table);
void addLifetime(BindingTable& table);
void addArranging(BindingTable& table);
void addElementwise(BindingTable& table);
void addReductions(BindingTable& table);
void addNetworks(BindingTable& table);
void addGradients(BindingTable& table);
} // namespace tfjs

void addFiles(BindingTable& table);
void addDevices(BindingTable& table);
void addLoupe(BindingTable& table);
void addModels(BindingTable& table);

const std::string& fileNameIn(const Argument& argument);

} // namespace loupe::script

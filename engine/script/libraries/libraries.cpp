#include "engine/script/libraries/libraries.h"

namespace loupe::script {

const BindingTable& bindings() {
    static const BindingTable all = [] {
        BindingTable table;
        for (const auto add : {python::addBuiltins,
                               python::addMethods,
                               javascript::addGlobals,
                               javascript::addArrays,
                               numpy::addCreation,
                               numpy::addAttributes,
                               numpy::addViews,
                               numpy::addIndexing,
                               numpy::addArranging,
                               numpy::addElementwise,
                               numpy::addReductions,
                               numpy::addAlgebra,
                               torch::addCreation,
                               torch::addAttributes,
                               torch::addViews,
                               torch::addIndexing,
                               torch::addArranging,
                               torch::addElementwise,
                               torch::addReductions,
                               torch::addAlgebra,
                               torch::addNetworks,
                               torch::addConversions,
                               torch::addGradients,
                               tfjs::addCreation,
                               tfjs::addReading,
                               tfjs::addLifetime,
                               tfjs::addArranging,
                               tfjs::addElementwise,
                               tfjs::addReductions,
                               tfjs::addNetworks,
                               tfjs::addGradients,
                               addFiles,
                               addLoupe,
                               addDevices,
                               addModels})
            add(table);
        return table;
    }();
    return all;
}

} // namespace loupe::script

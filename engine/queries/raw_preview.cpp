#include "engine/queries/raw_preview.h"

#include "engine/formats/registry.h"
#include "engine/platform/paths.h"

namespace loupe {

RawPreview RawPreviewQuery::run(const Catalog& /*catalog*/, const Job& job) const {
    const Collection file = openTensorFile(pathFromUtf8(path), job, OpenMode::RawBytes);
    const Tensor view = rawView(*file.tensors.front().inStorage(), {dtype, parseRawShape(shape), offset, bigEndian});
    const Layout first = Layout::rowMajor({std::min<std::int64_t>(view.count(), 5)}, view.type().size(), offset);
    return {view.shape(), TensorReader(view, job).elements(first)};
}

} // namespace loupe

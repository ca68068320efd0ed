#pragma once

#include "ui/graph/drawing.h"

#include <QByteArray>

namespace loupe {

/// The whole graph as the contents of a file whose name ends in "svg", "png" or "dot". It may run on any thread.
QByteArray exported(const Drawing& drawing, const QString& extension);

} // namespace loupe

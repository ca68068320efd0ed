#pragma once

#include "ui/state/console_state.h"
#include "ui/storage/diagram.h"

#include <QFrame>

class QDoubleSpinBox;
class QLabel;

namespace loupe {

/// Controls for the shape, strides and offset of a view on trial. None can be set so that it leaves the storage.
class Playground : public QFrame {
    Q_OBJECT

public:
    explicit Playground(ConsoleState& console);

    /// It starts from the tensor that is selected, whenever that is another or has another storage.
    void follow(const Diagram& diagram);
    QSize minimumSizeHint() const override { return {fontMetrics().horizontalAdvance('0') * 30, 0}; }
    QSize sizeHint() const override { return minimumSizeHint(); }

    void forget() { m_subject = {}; }

    /// In bytes. Empty if no tensor with elements is selected.
    std::optional<Layout> trial() const;

signals:
    void changed();
    void refused(const QString& why);

private:
    static constexpr int mostAxes = 4;

    struct Subject {
        CollectionKey collection;
        std::string name;
        std::int64_t elements = 0; ///< Of its storage.
        std::int64_t itemSize = 1;
        TensorInfo::Kind kind = TensorInfo::Kind::Torch;

        bool operator==(const Subject&) const = default;
    };

    QDoubleSpinBox* addControl(const QString& name, const QString& title, std::function<std::int64_t&()> value);
    void setRank(int rank);
    void present();
    void keep();

    ConsoleState* m_console;
    Subject m_subject;
    Layout m_layout; ///< In elements.
    QLabel* m_title;
    std::array<std::array<QWidget*, 3>, mostAxes> m_rows{};
    QDoubleSpinBox* m_offset;
    QAction* m_add;
    QAction* m_remove;
    QAction* m_keep;
};

} // namespace loupe

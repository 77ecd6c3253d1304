#include "accessors.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <span>
#include <vector>

namespace gltf {
namespace {

/// An accessor without a buffer view can claim any size, as no bytes have to back it.
constexpr std::size_t most_implicit_numbers = std::size_t{1} << 28U;

bool is_unsigned(int component_type) {
    return component_type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE ||
           component_type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT ||
           component_type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT;
}

/// How one element lies in a buffer.
class Layout {
public:
    Layout(int element_type, int component_type, bool normalized)
        : component_type_(component_type), normalized_(normalized),
          width_(static_cast<std::size_t>(
              tinygltf::GetNumComponentsInType(static_cast<std::uint32_t>(element_type)))),
          component_size_(size_of(component_type)), rows_(width_),
          column_size_(width_ * component_size_) {
        if (element_type == TINYGLTF_TYPE_MAT2 || element_type == TINYGLTF_TYPE_MAT3) {
            rows_ = element_type == TINYGLTF_TYPE_MAT2 ? 2 : 3;
            column_size_ = (rows_ * component_size_ + 3) / 4 * 4; // columns start on 4 bytes
        }
    }

    [[nodiscard]] std::size_t width() const { return width_; }

    /// In bytes, or 0 if glTF has no such component type.
    [[nodiscard]] std::size_t size() const { return width_ / rows_ * column_size_; }

    /// One number of an element. A double holds every component type exactly.
    [[nodiscard]] double read(const unsigned char* element, std::size_t component) const {
        const unsigned char* const bytes =
            element + (component / rows_ * column_size_) + (component % rows_ * component_size_);
        std::uint32_t bits = 0;
        for (std::size_t byte = 0; byte < component_size_; ++byte) {
            bits |= std::uint32_t{bytes[byte]} << (8 * byte);
        }
        switch (component_type_) {
        case TINYGLTF_COMPONENT_TYPE_BYTE:
            return scaled(static_cast<std::int8_t>(bits), INT8_MAX);
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
            return scaled(bits, UINT8_MAX);
        case TINYGLTF_COMPONENT_TYPE_SHORT:
            return scaled(static_cast<std::int16_t>(bits), INT16_MAX);
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
            return scaled(bits, UINT16_MAX);
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
            return scaled(bits, UINT32_MAX);
        default:
            return std::bit_cast<float>(bits);
        }
    }

private:
    static std::size_t size_of(int component_type) {
        switch (component_type) {
        case TINYGLTF_COMPONENT_TYPE_BYTE:
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
            return 1;
        case TINYGLTF_COMPONENT_TYPE_SHORT:
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
            return 2;
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
        case TINYGLTF_COMPONENT_TYPE_FLOAT:
            return 4;
        default:
            return 0;
        }
    }

    [[nodiscard]] double scaled(double value, double largest) const {
        return normalized_ ? std::max(value / largest, -1.0) : value;
    }

    int component_type_;
    bool normalized_;
    std::size_t width_;
    std::size_t component_size_;
    std::size_t rows_;
    std::size_t column_size_;
};

/// Where in a buffer view some elements are.
struct Run {
    int view;
    std::size_t offset;
    std::size_t count;
};

/// The numbers of the run, or none and a complaint.
template <class Number>
std::vector<Number> read_run(const tinygltf::Model& model, Run run, const Layout& layout,
                             Verdict& verdict) {
    const auto* const view = verdict.find(model.bufferViews, run.view, "buffer view");
    const auto* const buffer = view ? verdict.find(model.buffers, view->buffer, "buffer") : nullptr;
    if (buffer == nullptr || run.count == 0) {
        return {};
    }
    const std::span<const unsigned char> bytes = buffer->data;
    if (view->byteOffset > bytes.size() || view->byteLength > bytes.size() - view->byteOffset) {
        verdict.reject("buffer view ", run.view, " runs past the end of its buffer");
        return {};
    }
    const std::size_t stride = view->byteStride != 0 ? view->byteStride : layout.size();
    const std::size_t room = view->byteLength - std::min(run.offset, view->byteLength);
    if (stride < layout.size() || room < layout.size() ||
        run.count - 1 > (room - layout.size()) / stride) {
        verdict.reject(run.count, " elements of ", layout.size(),
                       " bytes do not fit in buffer view ", run.view);
        return {};
    }

    std::vector<Number> numbers;
    numbers.reserve(run.count * layout.width());
    for (std::size_t index = 0; index < run.count; ++index) {
        const unsigned char* const element =
            &bytes[view->byteOffset + run.offset + (index * stride)];
        for (std::size_t component = 0; component < layout.width(); ++component) {
            numbers.push_back(static_cast<Number>(layout.read(element, component)));
        }
    }
    return numbers;
}

/// Overwrites the elements that a sparse accessor lists.
template <class Number>
void apply_sparse(const tinygltf::Model& model, const tinygltf::Accessor& accessor,
                  const Layout& layout, std::vector<Number>& numbers, Verdict& verdict) {
    const auto& sparse = accessor.sparse;
    if (!is_unsigned(sparse.indices.componentType)) {
        verdict.reject("sparse indices must be unsigned integers");
        return;
    }
    const auto run_of = [&](const auto& part) {
        return Run{part.bufferView, static_cast<std::size_t>(part.byteOffset),
                   static_cast<std::size_t>(sparse.count)};
    };
    const Layout index_layout{TINYGLTF_TYPE_SCALAR, sparse.indices.componentType, false};
    const auto places =
        read_run<std::uint32_t>(model, run_of(sparse.indices), index_layout, verdict);
    const auto values = read_run<Number>(model, run_of(sparse.values), layout, verdict);

    const std::size_t width = layout.width();
    for (std::size_t index = 0; index < places.size() && !verdict.error(); ++index) {
        if (places[index] < accessor.count) {
            std::copy_n(&values[index * width], width, &numbers[places[index] * width]);
        } else {
            verdict.reject("sparse index ", places[index], " is out of range; there are ",
                           accessor.count);
        }
    }
}

template <class Number>
keel::shared_array<Number> unpack(const tinygltf::Model& model, const tinygltf::Accessor& accessor,
                                  const Layout& layout, Verdict& verdict) {
    std::vector<Number> numbers;
    if (layout.size() == 0) {
        verdict.reject("glTF has no component type ", accessor.componentType);
    } else if (accessor.bufferView != absent) {
        const Run run{accessor.bufferView, accessor.byteOffset, accessor.count};
        numbers = read_run<Number>(model, run, layout, verdict);
    } else if (accessor.count <= most_implicit_numbers / layout.width()) {
        numbers.resize(accessor.count * layout.width());
    } else {
        verdict.reject(accessor.count, " elements are too many for an accessor without data");
    }
    if (accessor.sparse.isSparse && !verdict.error()) {
        apply_sparse(model, accessor, layout, numbers, verdict);
    }
    return keel::shared_array<Number>{numbers};
}

} // namespace

Elements Accessors::elements(int accessor) {
    const auto [entry, is_new] = elements_.try_emplace(accessor);
    const auto* const source = verdict_.find(model_.accessors, accessor, "accessor");
    if (is_new && source != nullptr) {
        const Layout layout{source->type, source->componentType, source->normalized};
        entry->second = {static_cast<std::uint32_t>(layout.width()),
                         unpack<float>(model_, *source, layout, verdict_)};
    }
    return entry->second;
}

keel::shared_array<std::uint32_t> Accessors::indices(int accessor) {
    const auto [entry, is_new] = indices_.try_emplace(accessor);
    const auto* const source = verdict_.find(model_.accessors, accessor, "accessor");
    if (is_new && source != nullptr) {
        if (source->type == TINYGLTF_TYPE_SCALAR && is_unsigned(source->componentType)) {
            const Layout layout{source->type, source->componentType, false};
            entry->second = unpack<std::uint32_t>(model_, *source, layout, verdict_);
        } else {
            verdict_.reject("accessor ", accessor,
                            " holds indices, which must be unsigned scalars");
        }
    }
    return entry->second;
}

} // namespace gltf

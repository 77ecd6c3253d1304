#pragma once

#include <keel/core/error.hpp>

#include <cstddef>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace gltf {

/// The first thing found wrong with a file. The import carries on with empty values and asks at
/// the end, which keeps error handling out of its way without exceptions.
class Verdict {
public:
    /// Names the element that complaints are about from now on, as in `nodes[3]`.
    void enter(std::string_view array, std::size_t index) {
        place_.assign(array).append("[").append(std::to_string(index)).append("]");
    }

    void leave() { place_.clear(); }

    template <class... Words>
    void reject(const Words&... words) {
        if (!error_) {
            std::ostringstream reason;
            (reason << ... << words);
            error_.emplace(keel::errc::bad_value, reason.str());
            error_->set_path(place_);
        }
    }

    /// `items[index]`, or null and a complaint.
    template <class T>
    const T* find(const std::vector<T>& items, int index, std::string_view what) {
        if (index < 0 || static_cast<std::size_t>(index) >= items.size()) {
            reject(what, " ", index, " is out of range; there are ", items.size());
            return nullptr;
        }
        return &items[static_cast<std::size_t>(index)];
    }

    [[nodiscard]] const std::optional<keel::error>& error() const { return error_; }

private:
    std::string place_;
    std::optional<keel::error> error_;
};

} // namespace gltf

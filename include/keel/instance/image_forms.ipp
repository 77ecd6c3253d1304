#pragma once

#include <keel/instance/image_forms.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/core/sort.hpp>
#include <keel/instance/value_converter.hpp>
#include <keel/match/pairing.hpp>
#include <keel/patch/value_walker.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// One call of `note_forms`.
class form_finder {
public:
    form_finder(const catalog& types, graph_image& image)
        : types_(types), image_(image), by_class_(image.schema.get()->size()) {}

    result<void> run(const shape& root) {
        visit({image_.schema.get()->root_type, &root}, image_.root());
        for (object_id number = 1; number <= image_.classes.size(); ++number) {
            const vector<const saved_type*>& fields = image_.fields_of(number);
            const vector<const shape*>& forms = shapes_of_fields(number);
            const value_parts parts = walker_.split(fields, image_.record_of(number));
            for (std::size_t index = 0; index < parts.size(); ++index) {
                visit({*fields[index], forms[index]}, parts[index]);
            }
        }
        using noted = message_layout::noted_form;
        detail::sort(image_.layout.forms, [](const noted& left, const noted& right) {
            return left.offset < right.offset;
        });
        return walker_.status;
    }

private:
    /// One is null if the program lacks the field.
    const vector<const shape*>& shapes_of_fields(object_id number) {
        vector<const shape*>& forms = by_class_[image_.classes[number - 1]];
        if (forms.empty()) {
            const class_info* const info = types_.find_saved(image_.class_of(number).name);
            const vector<const shape*> owners =
                info != nullptr ? lineage_shapes(*info) : vector<const shape*>{};
            for (const saved_type* const each : image_.fields_of(number)) {
                const shape*& form = forms.push_back(nullptr);
                for (const shape* const owner : owners) {
                    const field_shape* const field = field_named(owner->fields, each->name);
                    form = field != nullptr ? &field->type() : form;
                }
            }
        }
        return forms;
    }

    static bool has_no_parts(const saved_type& type) noexcept {
        return is_leaf(type.code) || type.plain_size != 0;
    }

    void visit(target_type type, std::string_view bytes) {
        const value_walker::level entered{walker_};
        if (type.form == nullptr || has_no_parts(type.saved) || !entered.fits()) {
            return;
        }
        while (!type.form->is_open() && type.form->actions != nullptr &&
               type.form->actions->stand_in != nullptr) {
            type.form = &type.form->actions->stand_in();
        }
        const type_code code = type.saved.code;
        const auto offset = static_cast<std::size_t>(bytes_of(bytes) - image_.bytes.data());
        if (code == type_code::variant && type.form->is_open()) {
            image_.layout.forms.push_back({offset, value_form::whole});
            return;
        }
        if (const operations* const actions = type.form->actions;
            code == type_code::list && actions != nullptr && actions->find != nullptr) {
            image_.layout.forms.push_back({offset, value_form::set});
        }
        if (code == type_code::list && has_no_parts(type.saved.parts[0])) {
            return;
        }
        const value_parts parts = walker_.split(type.saved, bytes);
        for (std::size_t index = 0; index < parts.size(); ++index) {
            visit(type.part(index, parts.choice), parts[index]);
        }
    }

    const catalog& types_;
    graph_image& image_;
    value_walker walker_;
    vector<vector<const shape*>> by_class_;
};

result<void> note_forms(const catalog& types, const shape& root, graph_image& image) {
    return form_finder{types, image}.run(root);
}

} // namespace keel::inline KEEL_ABI::detail

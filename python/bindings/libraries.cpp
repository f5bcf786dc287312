// NumPy, CuPy and PyTorch are compiled, since in Python this work costs as much as a launch. They
// are known only by their Python attributes.
#include <cstdint>
#include <utility>

#include "libraries.hpp"

namespace batten::python {
namespace {

/// A library whose Python subclass defines these five methods. nanobind's trampolines will not do:
/// they refuse a call within a call, which reading a lazy array can make.
class PythonLibrary : public Library {
 public:
  [[nodiscard]] int device(nb::handle array) const override {
    return nb::cast<int>(call_python(nb::find(*this).attr("device"_name), array));
  }

  [[nodiscard]] Operand read(nb::handle array, int device, StreamHandle stream) const override {
    return nb::cast<Operand>(call_python(nb::find(*this).attr("read"_name), array, device, stream));
  }

  [[nodiscard]] Operand write(nb::handle array, int device, StreamHandle stream) const override {
    return nb::cast<Operand>(
        call_python(nb::find(*this).attr("write"_name), array, device, stream));
  }

  [[nodiscard]] Operand empty(nb::handle like, nb::handle shape, nb::handle dtype,
                              int device) const override {
    return nb::cast<Operand>(
        call_python(nb::find(*this).attr("empty"_name), like, shape, dtype, device));
  }

  [[nodiscard]] nb::object result(nb::handle like, nb::handle filled) const override {
    return call_python(nb::find(*this).attr("result"_name), like, filled);
  }
};

/// The same for a subclass that also defines current_stream().
class StreamedPythonLibrary : public PythonLibrary {
 public:
  [[nodiscard]] bool has_streams() const override { return true; }

  [[nodiscard]] StreamHandle stream(int /*device*/) const override {
    return nb::cast<StreamHandle>(call_python(nb::find(*this).attr("current_stream"_name)));
  }
};

bool is_true(const nb::object& flag) { return flag.is(nb::handle(Py_True)); }

/// For an array that has just been made with that shape and type.
Operand dense_operand(nb::object array, const nb::object& data, nb::handle dtype, nb::handle shape,
                      int device) {
  return make_operand(std::move(array), nb::cast<std::uintptr_t>(data), nb::borrow(dtype), shape,
                      nb::tuple(), 1, device != kCpu);
}

/// Its Python subclass defines usable_array(), for all that it does not own.
class NumPy : public Library {
 public:
  explicit NumPy(nb::handle numpy) : ndarray_(numpy.attr("ndarray")) {}

  [[nodiscard]] int device(nb::handle /*array*/) const override { return kCpu; }

  [[nodiscard]] Operand read(nb::handle array, int /*device*/,
                             StreamHandle /*stream*/) const override {
    if (array.type().is(ndarray_) && is_usable(array, "aligned"_name)) return numpy_operand(array);
    return numpy_operand(call_python(nb::find(*this).attr("usable_array"_name), array));
  }

  [[nodiscard]] Operand write(nb::handle array, int /*device*/,
                              StreamHandle /*stream*/) const override {
    return numpy_operand(array);
  }

  [[nodiscard]] bool owns(nb::handle value) const override {
    return value.type().is(ndarray_) && is_usable(value, "behaved"_name);
  }

  [[nodiscard]] Operand empty(nb::handle /*like*/, nb::handle shape, nb::handle dtype,
                              int /*device*/) const override {
    return numpy_operand(call_python(ndarray_, shape, dtype));
  }

 private:
  /// `flag` is "aligned", or "behaved" for an array that can be written too.
  static bool is_usable(nb::handle array, nb::handle flag) {
    return is_true(array.attr("dtype"_name).attr("isnative"_name)) &&
           is_true(array.attr("flags"_name).attr(flag));
  }

  nb::object ndarray_;
};

class CuPy : public Library {
 public:
  explicit CuPy(nb::handle cupy)
      : ndarray_(cupy.attr("ndarray")),
        current_stream_(cupy.attr("cuda").attr("get_current_stream")) {}

  [[nodiscard]] int device(nb::handle array) const override {
    return nb::cast<int>(array.attr("data"_name).attr("device_id"_name));
  }

  [[nodiscard]] bool has_streams() const override { return true; }

  [[nodiscard]] StreamHandle stream(int device) const override {
    return nb::cast<StreamHandle>(call_python(current_stream_, device).attr("ptr"_name));
  }

  [[nodiscard]] Operand read(nb::handle array, int device, StreamHandle /*stream*/) const override {
    return make_operand(nb::borrow(array), nb::cast<std::uintptr_t>(address_of(array)),
                        array.attr("dtype"_name), array.attr("shape"_name),
                        array.attr("strides"_name), 1, device != kCpu);
  }

  [[nodiscard]] Operand write(nb::handle array, int device, StreamHandle stream) const override {
    return read(array, device, stream);
  }

  [[nodiscard]] bool owns(nb::handle value) const override { return value.type().is(ndarray_); }

  [[nodiscard]] Operand empty(nb::handle /*like*/, nb::handle shape, nb::handle dtype,
                              int device) const override {
    nb::object array;
    // In that scope CuPy's pool may also grow during a capture, which CUDA otherwise forbids.
    detail::with_current_device(device, [&] { array = call_python(ndarray_, shape, dtype); });
    return dense_operand(array, address_of(array), dtype, shape, device);
  }

 private:
  static nb::object address_of(nb::handle array) {
    return array.attr("data"_name).attr("ptr"_name);
  }

  nb::object ndarray_;
  nb::object current_stream_;
};

class Torch : public Library {
 public:
  /// `natives` maps NumPy's types to PyTorch's, and `current_stream` a device to a handle. Each of
  /// the `probes` says whether some kind of trace or transform is under way.
  Torch(nb::handle torch, nb::dict natives, nb::object current_stream, nb::tuple probes)
      : tensor_(torch.attr("Tensor")),
        parameter_(torch.attr("nn").attr("Parameter")),
        forward_ad_(torch.attr("autograd").attr("forward_ad")),
        probes_(std::move(probes)),
        strided_(torch.attr("strided")),
        is_grad_enabled_(torch.attr("is_grad_enabled")),
        increment_version_(torch.attr("autograd").attr("graph").attr("increment_version")),
        current_stream_(std::move(current_stream)),
        natives_(std::move(natives)) {
    for (const auto [dtype, native] : natives_) dtypes_[native] = dtype;
  }

  [[nodiscard]] int device(nb::handle array) const override {
    if (is_true(array.attr("is_cuda"_name)))
      return nb::cast<int>(call_python(array.attr("get_device"_name)));
    if (is_true(array.attr("is_cpu"_name))) return kCpu;
    refuse("a tensor is on {}, not on the CPU or CUDA", array.attr("device"));
  }

  [[nodiscard]] bool has_streams() const override { return true; }

  [[nodiscard]] StreamHandle stream(int device) const override {
    return nb::cast<StreamHandle>(call_python(current_stream_, device));
  }

  [[nodiscard]] Operand read(nb::handle tensor, int device,
                             StreamHandle /*stream*/) const override {
    check(tensor);
    const nb::object array =
        is_lazy(tensor) ? call_python(call_python(tensor.attr("resolve_conj")).attr("resolve_neg"))
                        : nb::borrow(tensor);
    const nb::object dtype = numpy_type(array.attr("dtype"_name));
    return make_operand(array, nb::cast<std::uintptr_t>(call_python(array.attr("data_ptr"_name))),
                        dtype, array.attr("shape"_name), call_python(array.attr("stride"_name)),
                        size_of(element_type_of(dtype)), device != kCpu);
  }

  [[nodiscard]] Operand write(nb::handle tensor, int device, StreamHandle stream) const override {
    if (needs_gradient(tensor))
      throw InvalidType(
          "output requires gradients, so batten cannot write into it; use the result instead");
    check(tensor);
    if (is_lazy(tensor)) throw InvalidArgument("output is a lazily conjugated or negated tensor");
    if (!is_true(call_python(tensor.attr("is_inference"_name))))
      call_python(increment_version_, tensor);
    return read(tensor, device, stream);
  }

  [[nodiscard]] bool owns(nb::handle value) const override { return value.type().is(tensor_); }

  [[nodiscard]] Operand empty(nb::handle like, nb::handle shape, nb::handle dtype,
                              int device) const override {
    const nb::object native = look_up(natives_, listed_dtype(element_type_of(dtype)));
    // PyTorch parses a positional shape, and a type, slowly.
    nb::dict options;
    options["size"_name] = shape;
    if (!native.is(like.attr("dtype"_name))) options["dtype"_name] = native;
    const nb::object array = call_python(like.attr("new_empty"_name), **options);
    return dense_operand(array, call_python(array.attr("data_ptr"_name)), dtype, shape, device);
  }

  [[nodiscard]] nb::object numpy_type(nb::handle native) const { return look_up(dtypes_, native); }

  [[nodiscard]] bool is_plain_or_parameter(nb::handle value) const {
    return value.type().is(tensor_) || value.type().is(parameter_);
  }

  [[nodiscard]] bool needs_gradient(nb::handle tensor) const {
    return is_true(tensor.attr("requires_grad"_name)) && is_true(is_grad_enabled_());
  }

  void check(nb::handle array) const {
    if (needs_gradient(array)) {
      throw InvalidType(
          "it requires gradients, which batten does not give for this argument; "
          "pass tensor.detach(), or call under torch.no_grad()");
    }
    if (!array.type().is(tensor_) || may_be_tracing())
      call_python(nb::find(*this).attr("check_untraced"_name), array);
    const nb::object layout = array.attr("layout"_name);
    if (!layout.is(strided_)) refuse("a tensor has layout {}, but must be dense", layout);
  }

  /// If not, a plain tensor carries nothing but its values.
  [[nodiscard]] bool may_be_tracing() const {
    if (nb::cast<int>(forward_ad_.attr("_current_level"_name)) >= 0) return true;
    for (const nb::handle probe : probes_) {  // NOLINT(readability-use-anyofallof)
      if (PyObject_IsTrue(call_python(probe).ptr()) != 0) return true;
    }
    return false;
  }

  /// Whether a conjugation or a negation has yet to reach its memory.
  [[nodiscard]] static bool is_lazy(nb::handle array) {
    return is_true(call_python(array.attr("is_conj"_name))) ||
           is_true(call_python(array.attr("is_neg"_name)));
  }

 private:
  static nb::object look_up(const nb::dict& types, nb::handle type) {
    const nb::handle found = PyDict_GetItem(types.ptr(), type.ptr());
    if (!found.is_valid()) refuse_type(type);
    return nb::borrow(found);
  }

  nb::object tensor_;
  nb::object parameter_;
  nb::object forward_ad_;
  nb::tuple probes_;
  nb::object strided_;
  nb::object is_grad_enabled_;
  nb::object increment_version_;
  nb::object current_stream_;
  nb::dict natives_;
  nb::dict dtypes_;
};

/// Never freed, since a static's destructor would run after Python's end.
struct Registry {
  nb::handle find;
  nb::handle by_type;  ///< A dict, with the types whose every instance is of one library.
  const Torch* torch = nullptr;
};

Registry& registry() {
  static Registry known;
  return known;
}

}  // namespace

const Library& library_of(nb::handle array) {
  Registry& known = registry();
  const nb::handle listed = PyDict_GetItem(known.by_type.ptr(), array.type().ptr());
  if (listed.is_valid()) return nb::cast<const Library&>(listed);
  // `find` keeps each library alive.
  const auto* const found = nb::cast<const Library*>(call_python(known.find, array));
  if (const auto* const torch = dynamic_cast<const Torch*>(found)) known.torch = torch;
  return *found;
}

bool surely_needs_gradient(nb::handle value) {
  const Torch* const torch = registry().torch;
  return torch != nullptr && torch->is_plain_or_parameter(value) && torch->needs_gradient(value);
}

bool has_chunks(nb::handle value) {
  return PyDict_GetItem(registry().by_type.ptr(), value.type().ptr()) == nullptr &&
         or_stop_at_exit([&] { return nb::hasattr(value, "chunks"_name); });
}

const Library& numpy() { return library_of(nb::none()); }

void bind_libraries(nb::module_& module) {
  nb::class_<Library>(module, "Library")
      .def_prop_ro("has_streams", &Library::has_streams)
      .def("device", &Library::device)
      .def("stream", &Library::stream)
      .def("read", &Library::read, nb::arg().none(), nb::arg(), nb::arg())
      .def("empty", &Library::empty, nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
  nb::class_<PythonLibrary, Library>(module, "PythonLibrary").def(nb::init<>());
  nb::class_<StreamedPythonLibrary, Library>(module, "StreamedPythonLibrary").def(nb::init<>());
  nb::class_<NumPy, Library>(module, "NumPy").def(nb::init<nb::handle>());
  nb::class_<CuPy, Library>(module, "CuPy").def(nb::init<nb::handle>());
  nb::class_<Torch, Library>(module, "Torch")
      .def(nb::init<nb::handle, nb::dict, nb::object, nb::tuple>())
      .def("numpy_type", &Torch::numpy_type)
      .def("check", &Torch::check)
      .def("may_be_tracing", &Torch::may_be_tracing);
  module.def("find_libraries_with", [](nb::object find, nb::dict by_type) {
    registry() = {find.release(), by_type.release()};
  });
  module.def("library_of", &library_of, nb::arg().none(), nb::rv_policy::reference);
}

}  // namespace batten::python

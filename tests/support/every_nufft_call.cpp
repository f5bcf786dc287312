#include "tests/support/call_table.hpp"

namespace batten::testing::call_table {
namespace {

constexpr NufftOptions kRough{.eps = 1e-2};

CoordinateArrays in_plane(const Array<double>& rows) { return {column(rows, 0), column(rows, 1)}; }

void add_transforms(Table& table) {
  add(table, "nufft1", [](const Executor& on, const Inputs& in, Outputs& out) {
    nufft1(on, {column(in.points, 0), column(in.points, 1), column(in.points, 2)}, in.strengths,
           out.make<Complex>({3, 4, 5}), kRough);
  });
  add(table, "nufft2", [](const Executor& on, const Inputs& in, Outputs& out) {
    nufft2(on, {column(in.queries, 0)}, in.strengths, out.make<Complex>({in.queries.shape()[0]}),
           kRough);
  });
  add(table, "nufft3", [](const Executor& on, const Inputs& in, Outputs& out) {
    nufft3(on, in_plane(in.points), in.strengths, in_plane(in.queries),
           out.make<Complex>({in.queries.shape()[0]}), kRough);
  });
}

/// The plans compute in double, so that their data needs copies.
void add_plans(Table& table) {
  constexpr Operation::Kind kPlan = Operation::Kind::plan;
  const auto make = [](const Executor& on, const Inputs& in) {
    NufftPlan<double> plan(on, {6, 5}, kRough);
    plan.set_points(in_plane(in.points));
    return plan;
  };
  const auto there_and_back = [](NufftPlan<double>& plan, const Inputs& in, Outputs& out) {
    plan.type2(plan.type1(in.strengths), out.make<Complex>(in.strengths.shape()));
  };
  const auto move_points = [](NufftPlan<double>& plan, const Inputs& in, Outputs& out) {
    plan.set_points(column(in.points, 2), column(in.points, 0));
    plan.type1(in.strengths, out.make<Complex>({6, 5}));
  };
  add_method(table, "NufftPlan::type1 and type2", make, there_and_back, kPlan);
  add_method(
      table, "NufftPlan::point_gradient", make,
      [](NufftPlan<double>& plan, const Inputs& in, Outputs& out) {
        plan.point_gradient(in.strengths, plan.type1(in.strengths),
                            out.make<float>({2, in.points.shape()[0]}));
      },
      kPlan);
  add_method(table, "NufftPlan::set_points", make, move_points, kPlan);
}

void add_type3_plans(Table& table) {
  constexpr Operation::Kind kPlan = Operation::Kind::plan;
  const auto make = [](const Executor& on, const Inputs& in) {
    NufftType3Plan<double> plan(on, kRough);
    plan.set_points({column(in.points, 0)}, {column(in.queries, 0)});
    return plan;
  };
  const auto there_and_back = [](NufftType3Plan<double>& plan, const Inputs& in, Outputs& out) {
    plan.adjoint(plan.type3(in.strengths), out.make<Complex>(in.strengths.shape()));
  };
  const auto move_points = [](NufftType3Plan<double>& plan, const Inputs& in, Outputs& out) {
    plan.set_points({column(in.points, 1)}, {column(in.queries, 1)});
    plan.type3(in.strengths, out.make<Complex>({in.queries.shape()[0]}));
  };
  add_method(table, "NufftType3Plan::type3 and adjoint", make, there_and_back, kPlan);
  add_method(
      table, "NufftType3Plan::target_gradient", make,
      [](NufftType3Plan<double>& plan, const Inputs& in, Outputs& out) {
        plan.target_gradient(in.strengths, plan.type3(in.strengths),
                             out.make<double>({1, in.queries.shape()[0]}));
      },
      kPlan);
  add_method(table, "NufftType3Plan::set_points", make, move_points, kPlan);
}

void add_mri(Table& table) {
  constexpr Operation::Kind kPlan = Operation::Kind::plan;
  const auto maps_of = [](const Inputs& in) {
    return view(in.waves.data(), {2, 6, 5}, in.waves.space());
  };
  const auto weights_of = [](const Inputs& in) {
    return view(in.volume.data(), in.strengths.shape(), in.volume.space());
  };
  const auto make = [=](const Executor& on, const Inputs& in) {
    return Sense<double>(on, in_plane(in.points), {6, 5},
                         {maps_of(in), weights_of(in), kRough.eps, true});
  };
  const auto apply = [=](Sense<double>& sense, const Inputs& in, Outputs& out) {
    sense.normal(sense.adjoint(sense.forward(maps_of(in).select(0, 1))), out.make<Complex>({6, 5}));
  };
  add_method(table, "Sense::forward, adjoint and normal", make, apply, kPlan);
  add(table, "Sense, constructed", [=](const Executor& on, const Inputs& in, Outputs& out) {
    Sense<double> sense = make(on, in);
    sense.set_maps(maps_of(in).flip(0));
    sense.set_weights(weights_of(in).flip(0));
    apply(sense, in, out);
  });
  const auto make_gridding = [](const Executor& on, const Inputs& in) {
    GriddingPlan<float> plan(on, {7, 4}, {kRough.eps});
    plan.set_points(in_plane(in.points));
    return plan;
  };
  add_method(
      table, "GriddingPlan::spread and interpolate", make_gridding,
      [](GriddingPlan<float>& plan, const Inputs& in, Outputs& out) {
        plan.interpolate(plan.spread(in.strengths), out.make<Complex>(in.strengths.shape()));
      },
      kPlan);
  add(table, "density", [](const Executor& on, const Inputs& in, Outputs& out) {
    density(on, {column(in.points, 0)}, {9}, out.make<float>(in.strengths.shape()), {.rounds = 1});
  });
}

}  // namespace

void add_nufft_calls(Table& table) {
  add_transforms(table);
  add_plans(table);
  add_type3_plans(table);
  add_mri(table);
}

}  // namespace batten::testing::call_table

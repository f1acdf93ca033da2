use crate::{
    bytecode::{Instance, Machine, Site},
    support::{WARMING_CALLS, leak, modes},
};
use trufa_pe::{graph, in_interpreter};
use trufa_truffle::{Compute, Jit, Kernel, Measure};

/// Its coefficients, the highest first. It also says whether it has run as compiled code.
struct Polynomial(Vec<i64>);

#[graph]
impl Compute<Machine> for Polynomial {
    type Input = i64;
    type Output = (i64, bool);
    type Written = ();

    #[explode]
    fn compute(&self, x: i64) -> (i64, bool) {
        let mut sum = 0;
        for coefficient in self.0.iter() {
            sum = sum * x + *coefficient;
        }
        (sum, !in_interpreter())
    }
}

impl Measure<Machine> for Polynomial {
    fn work(&self, _: i64, _: (i64, bool)) -> u64 {
        self.0.len() as u64
    }

    fn site(&self) -> Site {
        Site { function: "polynomial", position: 0 }
    }
}

#[test]
fn a_kernel_is_compiled_once_it_is_hot_unless_it_is_too_large() {
    for (options, nodes) in modes().into_iter().flat_map(|options| [(options.clone(), 3), (options, usize::MAX)]) {
        let compiles = options.jit == Jit::Eager && nodes == 3;
        let (instance, body) = (Instance::new(options, &[]), Polynomial(vec![2, 0, -1]));
        let site = leak(body.site());
        // SAFETY: everything is leaked.
        let kernel = leak(unsafe { Kernel::new(instance, &instance.runtime, body, nodes, site) });
        let ends: Vec<_> = (0..WARMING_CALLS as i64).map(|x| kernel.call(x)).collect();
        assert!((0..).zip(&ends).all(|(x, (value, _))| *value == 2 * x * x - 1));
        assert_eq!([ends[0].1, ends[WARMING_CALLS - 1].1], [false, compiles]);
    }
}

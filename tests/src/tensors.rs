use std::path::Path;

use candle_core::{Device, Tensor, Var};

/// All values of a tensor.
pub fn values(tensor: &Tensor) -> Vec<f32> {
    tensor.flatten_all().and_then(|all| all.to_vec1()).expect("an f32 tensor")
}

/// Asserts equal shapes, and values within `tolerance` times the largest expected one (at least 1).
#[track_caller]
pub fn assert_close(what: &str, found: &Tensor, expected: &Tensor, tolerance: f32) {
    assert_eq!(found.dims(), expected.dims(), "the shape of {what}");
    let (found, expected) = (values(found), values(expected));
    let limit = tolerance * expected.iter().fold(1.0, |most, value| value.abs().max(most));
    for (index, (found, expected)) in found.iter().zip(&expected).enumerate() {
        assert!((found - expected).abs() <= limit, "{what}[{index}] is {found}, not {expected}");
    }
}

/// Asserts that a head's results, and the gradient of every one of its `variables`, are those in the
/// file at `path`.
#[track_caller]
pub fn assert_same_as_pytorch<'a>(
    path: &Path,
    scores: &[f32],
    loss: &Tensor,
    variables: impl ExactSizeIterator<Item = (&'a str, &'a Var)>,
) {
    let expected = candle_core::safetensors::load(path, &Device::Cpu).unwrap();
    assert_close("scores", &Tensor::new(scores, &Device::Cpu).unwrap(), &expected["scores"], 1e-5);
    assert_close("loss", loss, &expected["loss"], 1e-5);
    assert_eq!(
        variables.len(),
        expected.keys().filter(|name| name.starts_with("gradient.")).count()
    );
    let gradients = loss.backward().unwrap();
    for (name, variable) in variables {
        assert_close(
            name,
            gradients.get(variable).expect(name),
            &expected[&format!("gradient.{name}")],
            1e-5,
        );
    }
}

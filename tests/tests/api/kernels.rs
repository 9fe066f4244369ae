//! Each fused layer against candle's plain operations or PyTorch, in values and in gradients.

use mrcsum::nn::candle::{D, Result, Tensor};
use mrcsum::nn::{
    self, AdamW, Attention, BiGru, Init, LayerNorm, Linear, Params, Pass, WeightFile,
};
use mrcsum_tests::{assert_close, fixture, values};
use proptest::prelude::*;

const TOLERANCE: f32 = 1e-4;

fn trainable() -> Params {
    Params::new().with_seed(Some(1)).trainable(true)
}

fn random(params: &Params, name: &str, shape: &[usize]) -> Tensor {
    params.tensor(name, shape, Init::Normal(1.0)).unwrap()
}

/// Asserts that the two agree, and so do the gradients of all variables of `params` through them.
#[track_caller]
fn assert_same(params: &Params, fused: Result<Tensor>, plain: Result<Tensor>) {
    let (fused, plain) = (fused.unwrap(), plain.unwrap());
    assert_close("the output", &fused, &plain, TOLERANCE);
    let direction = random(&trainable().trainable(false), "direction", plain.dims());
    let [fused, plain] = [fused, plain]
        .map(|output| (output * &direction).unwrap().sum_all().unwrap().backward().unwrap());
    for (name, variable) in params.variables().iter() {
        assert_close(
            name,
            fused.get(variable).expect(name),
            plain.get(variable).expect(name),
            TOLERANCE,
        );
    }
}

fn softmax(x: &Tensor) -> Result<Tensor> {
    let exp = x.broadcast_sub(&x.max_keepdim(D::Minus1)?.detach())?.exp()?;
    exp.broadcast_div(&exp.sum_keepdim(D::Minus1)?)
}

fn plain_attention(qkv: &Tensor, heads: usize, lengths: &[usize]) -> Result<Tensor> {
    let (width, mut start, mut outputs) = (qkv.dim(1)? / 3, 0, Vec::new());
    for &length in lengths {
        let part = |index: usize| {
            qkv.narrow(0, start, length)?
                .narrow(1, index * width, width)?
                .reshape((length, heads, ()))?
                .transpose(0, 1)?
                .contiguous()
        };
        let scores = (part(0)?.matmul(&part(1)?.t()?)? / ((width / heads) as f64).sqrt())?;
        outputs
            .push(softmax(&scores)?.matmul(&part(2)?)?.transpose(0, 1)?.reshape((length, width))?);
        start += length;
    }
    Tensor::cat(&outputs, 0)
}

proptest! {
    #![proptest_config(crate::seeded(24))]

    #[test]
    fn linear(rows in prop_oneof![1..20usize, 380..420usize], inputs in prop_oneof![1..40usize, 380..420usize], outputs in 1..70usize, parts in 1..4usize, gelu: bool, frozen: bool) {
        let params = trainable();
        let x = random(&params, "x", &[rows, inputs]);
        let scopes: Vec<Params> = (0..parts).map(|part| params.scope(part).trainable(!frozen)).collect();
        let joined = |name, shape: &[usize], init| Tensor::cat(&scopes.iter().map(|scope| scope.tensor(name, shape, init).unwrap()).collect::<Vec<_>>(), 0);
        let bias = joined("bias", &[outputs], Init::Normal(f32::from(!frozen))).unwrap();
        let weight = joined("weight", &[outputs, inputs], Init::Normal(0.1)).unwrap();
        let layer = Linear::fused(&scopes, inputs, outputs, Init::Normal(0.1)).unwrap();
        let plain = x.matmul(&weight.t().unwrap()).unwrap().broadcast_add(&bias);
        match gelu {
            true => assert_same(&params, layer.forward_gelu(&x), plain.unwrap().gelu_erf()),
            false => assert_same(&params, layer.forward(&x), plain),
        }
    }

    #[test]
    fn residual_norm(rows in 1..20usize, width in 3..90usize, rate in prop_oneof![Just(0.0f32), Just(0.3)]) {
        let (params, pass) = (trainable(), Pass::training(5));
        let [x, residual] = ["x", "residual"].map(|name| random(&params, name, &[rows, width]));
        let [weight, bias] = ["weight", "bias"].map(|name| random(&params, name, &[width]));
        let plain = || {
            let sum = ((&x * nn::dropout(&x.ones_like()?, rate, pass)?)? + &residual)?;
            let centred = sum.broadcast_sub(&sum.mean_keepdim(1)?)?;
            centred.broadcast_div(&(centred.sqr()?.mean_keepdim(1)? + 1e-5)?.sqrt()?)?.broadcast_mul(&weight)?.broadcast_add(&bias)
        };
        assert_same(&params, LayerNorm::new(&params, width, 1e-5).unwrap().forward(&x, &residual, rate, pass), plain());
    }

    #[test]
    fn attention(lengths in prop::collection::vec(1..110usize, 1..4), heads in 1..4usize, head_width in 1..40usize) {
        let params = trainable();
        let qkv = random(&params, "qkv", &[lengths.iter().sum(), 3 * heads * head_width]);
        assert_same(&params, Attention::new(heads, 0.1, &lengths).forward(&qkv, Pass::INFERENCE), plain_attention(&qkv, heads, &lengths));
    }

    #[test]
    fn pooling(first in 1..9usize, second in 1..50usize, width in 1..50usize) {
        let params = trainable();
        let (tokens, query) = (random(&params, "tokens", &[first + second + 2, width]), random(&params, "query", &[1, width]));
        let groups = [1..1 + first, 2 + first..2 + first + second];
        let plain = groups.clone().map(|group| {
            let tokens = tokens.narrow(0, group.start, group.len()).unwrap();
            softmax(&query.matmul(&tokens.t().unwrap()).unwrap()).unwrap().matmul(&tokens).unwrap()
        });
        assert_same(&params, nn::attentive_pool(&tokens, &query, &groups), Tensor::cat(&plain, 0));
    }

    #[test]
    fn gelu_and_cross_entropy(targets in prop::collection::vec(0.0..1.0f32, 1..60)) {
        let params = trainable();
        let x = (random(&params, "x", &[targets.len()]) * 4.0).unwrap();
        assert_same(&params, nn::gelu(&x), x.gelu_erf());
        let plain = || ((x.exp()? + 1.0)?.log()? - (&x * Tensor::new(targets.as_slice(), x.device())?)?)?.sum_all();
        assert_same(&params, nn::binary_cross_entropy(&x, &targets), plain());
    }
}

/// With the identity for values, attention's output is its weights, and so shows its dropout mask.
#[test]
fn attention_dropout_is_the_same_forward_and_backward() -> Result<()> {
    let (params, pass, length) = (trainable(), Pass::training(9), 53);
    let layer = Attention::new(1, 0.25, &[length]);
    let qkv = random(&params, "qkv", &[length, 3 * length]);
    let identity = Tensor::eye(length, qkv.dtype(), qkv.device())?;
    let uniform = Tensor::cat(&[identity.zeros_like()?, identity.zeros_like()?, identity], 1)?;
    let mask = (layer.forward(&uniform, pass)? * length as f64)?;
    let dropped = values(&mask).iter().filter(|&&value| value == 0.0).count() as f32
        / (length * length) as f32;
    assert!((dropped - 0.25).abs() < 0.03, "{dropped} were dropped");
    let part = |index: usize| qkv.narrow(1, index * length, length)?.contiguous();
    let weights = softmax(&(part(0)?.matmul(&part(1)?.t()?)? / (length as f64).sqrt())?)?;
    assert_same(&params, layer.forward(&qkv, pass), (weights * mask)?.matmul(&part(2)?));
    Ok(())
}

#[test]
fn dropout_is_seeded_unbiased_and_off_in_inference() {
    let ones =
        Params::new().with_seed(Some(0)).tensor("ones", &[200, 200], Init::Constant(1.0)).unwrap();
    let drop = |pass| values(&nn::dropout(&ones, 0.2, pass).unwrap());
    let (first, other) = (drop(Pass::training(1)), drop(Pass::training(1).at(1)));
    assert_eq!(first, drop(Pass::training(1)));
    assert_eq!(drop(Pass::INFERENCE), values(&ones));
    // Independent masks of mean 1 have products of mean 1: across sites, columns and rows.
    for second in [&values(&ones)[..], &other, &first[1..], &first[200..]] {
        let mean = first.iter().zip(second).map(|(a, b)| a * b).sum::<f32>() / second.len() as f32;
        assert!((mean - 1.0).abs() < 0.02, "{mean}");
    }
}

#[test]
fn the_gru_equals_pytorchs() -> Result<()> {
    let file = WeightFile::open(&fixture("layers.safetensors")).unwrap();
    let expected = |name: &str| file.tensor(&format!("gru.{name}")).unwrap();
    let params = Params::new().with_file(file.clone()).trainable(true).scope("gru");
    let (gru, x) = (BiGru::new(&params, 5, 3).unwrap(), random(&params, "x", &[7, 5]));
    assert_close("last", &gru.last(&x)?, &expected("last"), 1e-5);
    let states = gru.states(&x)?;
    assert_close("states", &states, &expected("states"), 1e-5);
    let gradients = (states * expected("direction"))?.sum_all()?.backward()?;
    assert_eq!(params.variables().iter().len(), 9);
    for (name, variable) in params.variables().iter() {
        assert_close(
            name,
            gradients.get(variable).unwrap(),
            &expected(&name.replace("gru.", "gradient.")),
            1e-5,
        );
    }
    Ok(())
}

#[test]
fn adamw_equals_pytorchs() -> Result<()> {
    let file = WeightFile::open(&fixture("layers.safetensors")).unwrap();
    let params = Params::new().with_file(file.clone()).trainable(true);
    let weight = random(&params, "adamw.before", &[3, 4]);
    let mut optimizer = AdamW::new(&params.variables(), 0.2);
    for _ in 0..5 {
        let gradients = weight.sqr()?.sqr()?.sum_all()?.backward()?;
        optimizer.accumulate(&gradients, 1.5)?;
        optimizer.accumulate(&gradients, 0.5)?;
        optimizer.step(0.5, |_| 0.1)?;
    }
    assert_close("the weight", &weight, &file.tensor("adamw.after").unwrap(), 1e-5);
    Ok(())
}

#[test]
fn a_large_product_is_the_same_on_any_thread_count() {
    let params = trainable();
    let (x, layer) = (random(&params, "x", &[301, 200]), Linear::new(&params, 200, 150).unwrap());
    let run = |threads| {
        crate::on_threads(threads, || {
            let output = layer.forward_gelu(&x).unwrap();
            let gradients = output.sqr().unwrap().sum_all().unwrap().backward().unwrap();
            (
                values(&output),
                params
                    .variables()
                    .iter()
                    .map(|(_, variable)| values(gradients.get(variable).unwrap()))
                    .collect::<Vec<_>>(),
            )
        })
    };
    assert!(run(1) == run(3));
}

#[test]
fn a_wrong_shape_is_an_error_that_gives_both() {
    let params = trainable();
    crate::assert_fails(
        Linear::new(&params, 4, 2).unwrap().forward(&random(&params, "x", &[3, 5])),
        &["[rows, 4]", "[3, 5]"],
    );
}

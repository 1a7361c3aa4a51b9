"""Tells which language a text is in, by its script or else by its function words."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from ..patterns import regex


class Language(NamedTuple):
    code: str
    name: str  # in lower case, also that of its stemmer, if there is one
    function_words: str = ""
    letters: str = ""  # a pattern that only its script matches
    has_compounds: bool = False


UNKNOWN = Language("", "")
ENGLISH = Language(
    "en",
    "English",
    """a about after all also am an and any are as at be been before being both but by can could d
    did do does doing don for from get had has have having he her here hers him his how i if in
    into is it its just kind like likely ll m many me might much my no not of on or other our out
    re really s she should so some such t than that the their them then there these they thing
    things this those to up us ve very was we were what when where which while who whom whose why
    will with would you your""",
)
_ACCENTED = Language("und", "another language")
_IN_LATIN = (
    Language("es", "Spanish", """a al como con cual cuando cuál cuáles cuándo cuánto cuántos cómo
        de del donde dónde el en entre era es esta este esto está fue ha hay la las le lo los me mi
        muy más no o para pero por porque que quién qué se ser si sin sobre son su sus un una y"""),
    Language("de", "German", """aber als am an auch auf aus bei bis das dass dem den der des die
        ein eine einem einen einer es für habe haben hat ich im in ist kann man mit nach nicht noch
        oder sich sie sind so um und vom von vor wann war warum was welche welcher welches wer
        werden wie wir wird wo wurde wurden zu zum zur über""", has_compounds=True),
    Language("fr", "French", """a au aux avec ce ces cette combien comment dans de des du elle en
        est et il j je l d la le les mais mon ne nous on ou où par pas plus pour pourquoi qu quand
        que quel quelle qui quoi se sont sur un une vous à été être"""),
    Language("pt", "Portuguese", """a ao as com como da das de do dos e ela ele em entre essa esse
        está eu foi isso mais mas na nas no nos não o onde os ou para pela pelo por qual quando que
        quem se ser seu sobre sua são tem um uma é"""),
    Language("it", "Italian", """a al alla anche che chi come con cosa da dal dei del della delle
        di dove e gli ha ho i il in la le lo ma nel nella non per perché più quale quando questo se
        si sono su sul un una è"""),
    Language("nl", "Dutch", """aan als bij dat de die dit een en er had hebben heb heeft het hoe ik
        in is maar met naar niet of om ook op over te van voor waar waarom wanneer was wat we welke
        wie wordt zijn""", has_compounds=True),
    Language("sv", "Swedish", """att av de den det efter eller en ett från för han har hur i inte
        jag kan med men när och om på ska som till vad var varför vi vilken är""", "", True),
    Language("da", "Danish", """af at blev de den der det efter eller en er et for fra har hvad
        hvor hvordan hvornår i ikke jeg kan med men og om på skal som til var vi""", "", True),
    Language("nb", "Norwegian", """at av ble de den der det eller en er et etter for fra har hva
        hvor hvordan i ikke jeg kan med men når og om på skal som til var vi å""", "", True),
    Language("fi", "Finnish", """ei että he hän ja joka jos kanssa kuin kun me miksi mikä milloin
        minä missä miten mitä mutta myös niin ole oli on ovat se sen tai tämä""", "", True),
    Language("hu", "Hungarian", """a az azt csak de egy ez ha hogy hogyan hol is kell meg mi mikor
        mint miért már még nem vagy van volt és""", has_compounds=True),
    Language("pl", "Polish", """ale być był co czy dla dlaczego do gdzie i jak jest kiedy który na
        nie o od oraz po przez się są tak tego to tym w z za że"""),
    Language("cs", "Czech", """a ale byl co do jak jako je jsem jsou kde kdy který na nebo o od po
        pro proč při s se tak to v ve z za že"""),
    Language("ro", "Romanian", """a au care ce cu cum când dar de din este fost la mai nu o pe
        pentru sau se sunt să un unde în și"""),
    Language("tr", "Turkish", """ama bir bu da daha de değil en gibi hangi ile için kadar mi mı
        nasıl ne neden nerede olan olarak sonra var ve veya çok şu"""),
    Language("id", "Indonesian", """ada adalah akan apa atau bagaimana dalam dan dari dengan di ini
        itu juga kami kapan ke mengapa pada saya sudah tidak untuk yang"""),
    Language("vi", "Vietnamese", """ai bao cho các có của gì khi không là một nhiêu những nào này
        sao trong tôi và với đâu đã được để ở"""),
)  # fmt: skip
# The first that matches counts, since Japanese has Chinese characters too. The first three are
# tried on the most text, and `re` is far quicker to find a plain class than a repeated one.
_BY_SCRIPT = (
    Language("ja", "Japanese", "何 何で 何を 何が は何",
        "[ぁ-ゖァ-ヺ](?:[ぁ-ゖァ-ヺ]|(?<=[のはをがに]))"),
    Language("ko", "Korean", """무엇 뭐 뭐였 어떻 떻게 어떤 왜 언제 어디 누구 얼마 인가 가요
        나요 는지 하는 했나 였지 했지 에서 으로 을 를 은 는 이 가 의 에 요""", "[가-힣][가-힣]"),
    Language("zh", "Chinese", """什么 怎么 怎 怎样 么样 如何 哪 哪些 哪个 为什 是什 是否
        多少""", "[㐀-鿿][㐀-鿿]"),
    Language("uk", "Ukrainian", """а але було в від де для до з за коли ми на не про та у це чи
        чому що я як який і із""", "[а-я][іїєґ]|[іїєґ][а-я]"),
    Language("ru", "Russian", """а без бы был была были было в во все где да для до его если есть
        же за зачем и из или их к как какая какие каким какое какой когда кто ли мне можно мой мы
        на над не нет но о об он она они от по под почему при про с сколько со так такое там то у
        уже чего чем что чтобы это этот я""", "[а-яё]{2}"),
    Language("el", "Greek", letters="[ά-ώ]{3}"),
    Language("fa", "Persian", letters="[پچژگکی]"),
    Language("ar", "Arabic", letters="[ء-ي]{2}"),
    Language("he", "Hebrew", letters="[א-ת]{2}"),
    Language("hi", "Hindi", letters="[\u0900-\u097f]{2}"),
    Language("ta", "Tamil", letters="[\u0b80-\u0bff]{2}"),
    Language("hy", "Armenian", letters="[ա-և]{2}"),
    Language("th", "Thai", letters="[\u0e00-\u0e7f]{2}"),
)  # fmt: skip
LANGUAGES = (UNKNOWN, ENGLISH, _ACCENTED, *_IN_LATIN, *_BY_SCRIPT)  # the index holds their places

_ACCENTED_WORD = regex(r"(?<!\S)[a-z]*+[ß-öø-ɏ\u0700-\u1eff]")
_pattern = cache(re.compile)  # most are never needed


def language_of(text: str) -> Language:
    """A text's language, which is `UNKNOWN` for code, names and most fragments."""
    text, is_ascii = text.lower(), text.isascii()
    is_wide = not is_ascii and len(text.encode()) > 1.2 * len(text)
    if is_wide and (language := script_of(text)) is not UNKNOWN:
        return language
    words = text.split()
    telling, english, voters = _function_words()
    found = telling.intersection(words)
    english = found & english
    # One word may be chance, as in "de facto", unless accents bear it out.
    least = 1 if not is_ascii and _ACCENTED_WORD.search(text) else 2
    if len(found) - len(english) >= least:
        language = max(voters, key=lambda one: len(voters[one] & found))
        votes = voters[language] & found
        is_dense = sum(map(votes.__contains__, words)) * 15 > len(words)
        if is_dense and len(votes) > len(english) and len(votes - english) >= least:
            return language
    if not is_ascii and len(_ACCENTED_WORD.findall(text)) > max(
        len(words) / 6, 2 * len(english), 1
    ):
        return _ACCENTED
    return ENGLISH if english else UNKNOWN


def script_of(text: str) -> Language:
    """The language that a lower-case text's script implies, which Latin does not."""
    for language in _BY_SCRIPT:
        if _pattern(language.letters).search(text):
            return language
    return UNKNOWN


def main_language(sizes: Mapping[Language, int]) -> Language:
    """The language of a note that has so much of each. English needs twice as much as another."""
    weights = {one: size / (2 if one is ENGLISH else 1) for one, size in sizes.items() if one.code}
    return max(weights, key=weights.__getitem__, default=UNKNOWN)


@cache
def _function_words() -> tuple[set[str], set[str], dict[Language, set[str]]]:
    """The words that tell a language with Latin letters: all, English, and each other's."""
    english, *others = (
        {word for word in one.function_words.split() if word[1:]} for one in (ENGLISH, *_IN_LATIN)
    )
    return english.union(*others), english, dict(zip(_IN_LATIN, others, strict=True))
